// What lies between a camera's frame, a model and the screen: boxes, points, masks and drawing.
//
// These are operators, so they only record, and belong in a plan. Images are float32 [N, C, H, W] from 0 to 1, and
// positions are float32 pixels, as in <gltensor/runtime/image.h>.
#pragma once

#include "gltensor/vision/detection.h"
#include "gltensor/vision/drawing.h"
#include "gltensor/vision/geometry.h"
#include "gltensor/vision/masks.h"
