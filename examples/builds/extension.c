// redzone-cc -g -shared -fPIC $(python3-config --includes) extension.c -o extension.so
// redzone exec -- python3 -c 'import extension; extension.zeros(9)'
#include <Python.h>

static PyObject *zeros(PyObject *module, PyObject *count) {
  long size = PyLong_AsLong(count);
  char *bytes = (char *)malloc(8);
  for (long i = 0; i < size; i++)
    bytes[i] = 0;
  PyObject *result = PyBytes_FromStringAndSize(bytes, size);
  free(bytes);
  return result;
}

static PyMethodDef methods[] = {{"zeros", zeros, METH_O, NULL}, {NULL}};
static PyModuleDef definition = {PyModuleDef_HEAD_INIT, "extension", NULL, -1, methods};

PyMODINIT_FUNC PyInit_extension(void) { return PyModule_Create(&definition); }
