"""usage: selfie.py selfie.tflite PHOTO

Finds how much of a photo is a person, in three ways.
"""

import sys

import numpy as np
from PIL import Image

import gltensor

model_file, photo_file = sys.argv[1:]
photo = Image.open(photo_file).convert("RGB")

model = gltensor.Model(model_file, precision="fp16")
image = np.asarray(photo.resize((256, 256)))[None] / 255
outputs = model.run({"input_1": image})
print(f"from an array: {outputs['activation_10'].mean():.0%}")

camera = gltensor.Texture.from_array(np.asarray(photo))
mask = gltensor.Texture(photo.width, photo.height, "r8")
model.run(gltensor.Picture(camera, std=255), into={"activation_10": mask})
print(f"from a texture: {mask.read().mean() / 255:.0%}")

model.save_plan("selfie.gltplan", portable=True)
outputs = gltensor.Plan("selfie.gltplan").run(image)
print(f"from a saved plan: {outputs['activation_10'].mean():.0%}")
