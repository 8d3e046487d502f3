find_package(httplib 0.43 REQUIRED)
find_package(OpenSSL 3 REQUIRED)
find_package(spdlog 1.10 REQUIRED)
warpfit_module(http FOLDERS routes
  USES api calculator check core plans profile protocol queue report spec store transport tune web
  PRIVATE httplib::httplib OpenSSL::Crypto spdlog::spdlog)
# httplib calls getaddrinfo_a, which glibc kept in a library of its own before 2.34.
find_library(ANL_LIBRARY anl)
target_link_libraries(warpfit_http PRIVATE $<$<BOOL:${ANL_LIBRARY}>:anl>)
