# Runs a script with the package of this build. Without the package, or with exit status 77, it shows as skipped.
function(rbfmap_add_python_test name executor script)
  if(TARGET rbfmap_python)
    add_test(NAME ${name} COMMAND $<TARGET_PROPERTY:rbfmap_python,RBFMAP_INTERPRETER> -B ${script} ${ARGN})
  else()
    add_test(NAME ${name} COMMAND sh -c "echo 'The Python package was not built; the configure step says why.'; exit 77")
  endif()
  set_tests_properties(${name} PROPERTIES
    ENVIRONMENT "RBFMAP_EXECUTOR=${executor}"
    ENVIRONMENT_MODIFICATION "PYTHONPATH=path_list_prepend:${PROJECT_BINARY_DIR}/python"
    LABELS ${executor} SKIP_RETURN_CODE 77)
endfunction()

foreach(suite arrays assemblies cells components copies frames loads mapping pairs rigid_motion scipy_views shape_functions time_loop)
  foreach(executor cpu cuda)
    rbfmap_add_python_test(python.${suite}.${executor} ${executor} ${CMAKE_CURRENT_SOURCE_DIR}/test_${suite}.py)
  endforeach()
endforeach()
rbfmap_add_python_test(python.from_scipy.cpu cpu ${CMAKE_CURRENT_SOURCE_DIR}/test_from_scipy.py)
rbfmap_add_python_test(python.foreign_meshes.cpu cpu ${CMAKE_CURRENT_SOURCE_DIR}/test_foreign_meshes.py)
rbfmap_add_python_test(python.vtk_shapes.cpu cpu ${CMAKE_CURRENT_SOURCE_DIR}/test_vtk_shapes.py)
rbfmap_add_python_test(python.examples.cpu cpu ${CMAKE_CURRENT_SOURCE_DIR}/test_examples.py)
rbfmap_add_python_test(python.package.cpu cpu ${CMAKE_CURRENT_SOURCE_DIR}/test_package.py)
rbfmap_add_python_test(python.torch.cpu cpu ${CMAKE_CURRENT_SOURCE_DIR}/test_torch_host.py)
foreach(library cupy torch)
  rbfmap_add_python_test(python.${library}.cuda cuda ${CMAKE_CURRENT_SOURCE_DIR}/test_${library}_gpu.py)
endforeach()
