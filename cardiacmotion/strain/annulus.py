"""The motion of the mitral annulus."""

from cardiacmotion.anatomy.apical import mitral_hinges
from cardiacmotion.anatomy.ventricle import Ventricle
from cardiacmotion.arrays import unit
from cardiacmotion.motion.motion import Motion


def annular_excursion_mm(ventricle: Ventricle, motion: Motion, ed: int, es: int) -> float:
    """MAPSE: how far the annulus moves towards the apex, along the end-diastolic long axis.

    It is the mean of the two hinges in a plane, and of the endocardium's whole rim in a volume.
    """
    annulus = mitral_hinges(ventricle.outline) if ventricle.grid.is_plane else ventricle.mesh.nodes_lps[0, -1]
    before, after = (motion.move(annulus, frame).mean(axis=0) for frame in (ed, es))
    return float((after - before) @ unit(motion.move(ventricle.axes.apex_lps, ed) - before))
