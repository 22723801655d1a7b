def X;
include "absent.td"
