// Makes build caches run the preprocessor.
//
// The output of -E names this file, and nothing includes it: see digest.py. ccache and sccache do
// not skip the preprocessor for a source that depends on a file with this macro.
__TIME__
