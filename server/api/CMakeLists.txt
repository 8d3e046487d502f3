find_package(OpenSSL 3 REQUIRED)
warpfit_module(api USES calculator protocol spec store PRIVATE OpenSSL::Crypto)
