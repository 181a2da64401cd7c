target_sources(rbfmap_mesh_io PRIVATE io/csv_header.cpp io/csv_syntax.cpp io/npy_literal.cpp io/npy_reader.cpp
               io/npy_writer.cpp io/table.cpp)
