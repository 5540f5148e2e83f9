#include "lull-test.h"
