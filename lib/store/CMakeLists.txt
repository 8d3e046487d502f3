find_package(SQLite3 3.35 REQUIRED)
warpfit_module(store FOLDERS merge USES core protocol spec PRIVATE ${SQLite3_LIBRARIES})
target_include_directories(warpfit_store SYSTEM PRIVATE ${SQLite3_INCLUDE_DIRS})
