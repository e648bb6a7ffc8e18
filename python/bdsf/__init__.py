"""The part of PyBDSF's interface that LSMTool and Rapthor use, on truthgate's source finder.

>>> image = bdsf.process_image("field.fits", thresh_pix=5, thresh_isl=3, atrous_do=True)
>>> image.write_catalog(outfile="sources.fits", format="fits", catalog_type="srl")
"""

from . import image

# The release of PyBDSF whose interface this follows.
__version__ = "1.14.1+truthgate"


def process_image(input, **options):
    """Finds the sources in a FITS image. An option that cannot be honoured raises NotImplementedError."""
    return image.Image(input, options)
