#!/usr/bin/env bash
# The part "web" of scripts/test, after build.sh. It needs Node.js and Chromium on the PATH.
set -euo pipefail
cd "$(dirname "$0")/.."
../../scripts/samples ppocr-det.onnx page.png
npx prettier --check --log-level=warn --ignore-path ../../.gitignore .
npx tsc -p tools
npx eslint .
node --test --test-reporter=spec --test-concurrency=1 --test-timeout=900000 tests/*.test.js
