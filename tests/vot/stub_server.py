"""A replacement for `python -m sabof_vot.vot` that starts quickly. It replies with the initial boxes."""

import hashlib
import os
import sys

import trax

if "--fingerprint" in sys.argv:
    print(hashlib.sha256(os.environ["SABOF_OPTIONS"].encode()).hexdigest())
    sys.exit()

with trax.Server([trax.Region.RECTANGLE], [trax.Image.PATH], ["color"], multiobject=True) as server:
    boxes = []
    while (request := server.wait()).type != trax.TraxStatus.QUIT:
        if request.type == trax.TraxStatus.INITIALIZE:
            boxes = []
        boxes += [region.bounds() for region, _ in request.objects or []]
        server.status([(trax.Rectangle.create(*box), {"confidence": 1}) for box in boxes])
