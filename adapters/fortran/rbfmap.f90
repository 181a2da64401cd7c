!> The Fortran API; see docs/reference/fortran.md.
module rbfmap
  use rbfmap_bindings, c_version => rbfmap_version
  use rbfmap_errors
  use rbfmap_handles
  use rbfmap_meshes
  use rbfmap_settings
  implicit none
  private
  public :: rbfmap_mapping, rbfmap_options, rbfmap_mesh, rbfmap_array, rbfmap_csr, rbfmap_logger, rbfmap_version
  public :: RBFMAP_OK, RBFMAP_INVALID_INPUT, RBFMAP_INVALID_OPTION, RBFMAP_SINGULAR_SYSTEM, RBFMAP_OUT_OF_MEMORY
  public :: RBFMAP_EXECUTOR_UNAVAILABLE, RBFMAP_INTERNAL, RBFMAP_NOT_CONVERGED
  public :: RBFMAP_LOG_PROGRESS, RBFMAP_LOG_INFO, RBFMAP_LOG_WARNING

  interface rbfmap_version
    module procedure version_text
  end interface

contains

  function version_text() result(text)
    character(:), allocatable :: text
    call from_c(c_version(), text)
  end function

end module
