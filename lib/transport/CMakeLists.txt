warpfit_module(transport USES core)
if(HTTPLIB_IS_COMPILED)
  target_link_libraries(warpfit_transport PRIVATE httplib::httplib)
else()
  # This code runs inside users' applications, so it takes httplib without compression, and without
  # getaddrinfo_a, whose hidden threads do not survive a fork. The namespace is renamed to keep this
  # configuration apart from the server's.
  find_package(OpenSSL 3 REQUIRED)
  target_include_directories(warpfit_transport SYSTEM PRIVATE
    $<TARGET_PROPERTY:httplib::httplib,INTERFACE_INCLUDE_DIRECTORIES>)
  target_compile_definitions(warpfit_transport PRIVATE
    CPPHTTPLIB_OPENSSL_SUPPORT httplib=warpfit_httplib)
  target_link_libraries(warpfit_transport PRIVATE OpenSSL::SSL OpenSSL::Crypto)
endif()
