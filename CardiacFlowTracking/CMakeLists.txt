slicerMacroBuildScriptedModule(
  NAME CardiacFlowTracking
  SCRIPTS CardiacFlowTracking.py
  RESOURCES
    Resources/Icons/CardiacFlowTracking.png
    Resources/Icons/CardiacFlowTrackingSample.png
    Resources/UI/CardiacFlowTracking.ui
  WITH_GENERIC_TESTS
  )

if(BUILD_TESTING)
  slicer_add_python_unittest(SCRIPT CardiacFlowTracking.py)
endif()
