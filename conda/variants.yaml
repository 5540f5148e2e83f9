c_compiler: [gcc]
c_stdlib: [sysroot]
# The oldest glibc that the package runs on, as in CentOS 7.
c_stdlib_version: ["2.17"]
