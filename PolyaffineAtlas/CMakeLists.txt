slicerMacroBuildScriptedModule(
  NAME PolyaffineAtlas
  SCRIPTS PolyaffineAtlas.py
  RESOURCES
    Resources/Icons/PolyaffineAtlas.png
    Resources/Icons/PolyaffineAtlasSample.png
    Resources/UI/PolyaffineAtlas.ui
  WITH_GENERIC_TESTS
  )

if(BUILD_TESTING)
  slicer_add_python_unittest(SCRIPT PolyaffineAtlas.py)
endif()
