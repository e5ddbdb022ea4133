cmake_minimum_required(VERSION 3.16.3...3.28.0 FATAL_ERROR)

project(CardiacMotion)

set(EXTENSION_HOMEPAGE "https://github.com/CardiacMotion/SlicerCardiacMotion")
set(EXTENSION_CATEGORY "Cardiac")
set(EXTENSION_CONTRIBUTORS "The CardiacMotion contributors")
set(EXTENSION_DESCRIPTION "Left-ventricle motion and strain from 4D echo and cine MR, and population models of it.")
set(EXTENSION_ICONURL "https://raw.githubusercontent.com/CardiacMotion/SlicerCardiacMotion/main/Resources/CardiacMotion.png")
set(EXTENSION_SCREENSHOTURLS "https://raw.githubusercontent.com/CardiacMotion/SlicerCardiacMotion/main/Resources/Screenshots/flow-tracking.png https://raw.githubusercontent.com/CardiacMotion/SlicerCardiacMotion/main/Resources/Screenshots/abnormality.png")
set(EXTENSION_DEPENDS "NA")

find_package(Slicer REQUIRED)
include(${Slicer_USE_FILE})

# The engine is installed as a package beside the two modules.
file(GLOB_RECURSE ENGINE_SCRIPTS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} CONFIGURE_DEPENDS cardiacmotion/*.py)
file(GLOB ENGINE_RESOURCES RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} CONFIGURE_DEPENDS
  cardiacmotion/py.typed
  cardiacmotion/reports/templates/*
  cardiacmotion/scene/panels/*.txt
  cardiacmotion/scene/panels/*.ui
  cardiacmotion/segmentation/*.npz
  )
slicerMacroBuildScriptedModule(NAME cardiacmotion SCRIPTS ${ENGINE_SCRIPTS} RESOURCES ${ENGINE_RESOURCES})

add_subdirectory(CardiacFlowTracking)
add_subdirectory(PolyaffineAtlas)

include(${Slicer_EXTENSION_GENERATE_CONFIG})
include(${Slicer_EXTENSION_CPACK})
