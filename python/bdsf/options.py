"""From PyBDSF's options to those of "truthgate radio find"."""

import json
import logging
import os

logger = logging.getLogger("bdsf")

# truthgate scales its noise windows to the beam, and refines them around bright sources. That is what these, Rapthor's
# settings, ask for. Any other size was chosen for a reason, which the finder would not respect.
NOISE_WINDOWS = {"rms_box": (150, 50), "rms_box_bright": (35, 7), "adaptive_thresh": 75}

# The values that describe what the finder always does.
FIXED = {
    "thresh": ["hard"],
    "rms_map": [True],
    "adaptive_rms_box": [True],
    "atrous_jmax": [3],
    "stop_at": ["isl", None],
    "quiet": [True, False],
    **{name: [value] for name, value in NOISE_WINDOWS.items()},
}
BACKGROUNDS = {"default": "estimated", "map": "estimated", "zero": "zero"}
TRANSLATED = "mean_map thresh_pix thresh_isl atrous_do ncores outdir beam frequency".split()
SPECTRAL = ["spectralindex_do", "beam_spectrum", "frequency_sp"]


def require(name, value, allowed):
    if (tuple(value) if isinstance(value, list) else value) not in allowed:
        choices = " or ".join(repr(each) for each in allowed)
        raise NotImplementedError(f"truthgate's bdsf cannot honour {name}={value!r}; it takes {choices}")


def refuse(options):
    if options:
        raise NotImplementedError(f"truthgate's bdsf cannot honour {', '.join(options)}")


def to_flags(options):
    refuse([name for name in options if name not in [*FIXED, *TRANSLATED, *SPECTRAL]])
    for name, allowed in {**FIXED, "mean_map": list(BACKGROUNDS)}.items():
        require(name, options.get(name, allowed[0]), allowed)
    refuse([f"{name}=None" for name in ["thresh_pix", "thresh_isl"] if options.get(name, 0) is None])
    if any(name in options for name in NOISE_WINDOWS):
        logger.warning("truthgate stands in for PyBDSF, and sizes the noise boxes by the beam and not in pixels")

    settings = {
        "profile": "continuum" if options.get("atrous_do") and not options.get("stop_at") else "compact",
        "background": BACKGROUNDS[options.get("mean_map", "default")],
        "detection-sigma": float(options.get("thresh_pix", 5)),
        "island-sigma": float(options.get("thresh_isl", 3)),
        "map-axes": 4,
    }
    if options.get("ncores"):
        settings["threads"] = min(int(options["ncores"]), os.cpu_count() or 1)
    if options.get("beam_spectrum") is not None:
        settings["channel-beams-deg"] = [[float(value) for value in beam] for beam in options["beam_spectrum"]]
    elif options.get("beam") is not None:
        major, minor, angle = map(float, options["beam"])
        settings.update({"beam-arcsec": [3600 * major, 3600 * minor], "beam-pa-deg": angle})
    if options.get("frequency_sp") is not None:
        settings["frequency-hz"] = [float(value) for value in options["frequency_sp"]]
    elif options.get("frequency") is not None:
        settings["frequency-hz"] = float(options["frequency"])
    for single, several in [("beam", "beam_spectrum"), ("frequency", "frequency_sp")]:
        if options.get(single) is not None and options.get(several) is not None:
            refuse([f"{single} beside {several}"])
    return [f"--{name}={value if isinstance(value, str) else json.dumps(value)}" for name, value in settings.items()]
