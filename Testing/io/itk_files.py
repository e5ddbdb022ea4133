"""Files as ITK writes them."""

import SimpleITK as sitk


def write_with_itk(path, volume):
    image, grid = sitk.GetImageFromArray(volume.voxels), volume.grid
    image.SetOrigin(grid.origin_lps.tolist())
    image.SetSpacing(grid.spacing_mm[::-1].tolist())
    image.SetDirection((grid.steps_lps / grid.spacing_mm[:, None])[::-1].T.ravel().tolist())
    sitk.WriteImage(image, str(path), useCompression=True)
