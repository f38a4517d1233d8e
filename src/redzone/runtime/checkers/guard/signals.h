// Keeps our handler of SIGSEGV in front of the program's, whenever that is installed.
#pragma once

void rz_faults_init(void);
