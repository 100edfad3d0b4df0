find_package(pugixml REQUIRED)
pkg_check_modules(re2 REQUIRED IMPORTED_TARGET re2)
pkg_check_modules(archive REQUIRED libarchive)  # for its header: text/archive.cpp loads it on use
face_layer(loader face_evaluation PkgConfig::re2 pugixml::pugixml)

# Score files have millions of lines, and GCC vectorises the scan of their bytes only at -O3.
set_source_files_properties(text/rows.cpp text/text.cpp PROPERTIES
                            COMPILE_OPTIONS $<$<CONFIG:Release>:-O3>)

# matio brings HDF5 and some thirty more libraries, which would slow the start of every command, so
# formats/mat_file.cpp loads it on use, by the name that linking would have recorded.
pkg_check_modules(matio REQUIRED matio)
target_include_directories(face_loader PRIVATE ${matio_INCLUDEDIR})
file(REAL_PATH ${pkgcfg_lib_matio_matio} matio_file)
string(REGEX MATCH "libmatio\\.so\\.[0-9]+" matio_soname ${matio_file})
set_source_files_properties(formats/mat_file.cpp PROPERTIES
                            COMPILE_DEFINITIONS FACE_MATIO_LIBRARY="${matio_soname}")
