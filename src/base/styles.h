/* The escape sequences that style text on a terminal. */
#ifndef EVS_BASE_STYLES_H
#define EVS_BASE_STYLES_H

#define EVS_BOLD "\033[1m"
#define EVS_DIM "\033[2m"
#define EVS_GREEN "\033[32m"
#define EVS_YELLOW "\033[33m"
#define EVS_CYAN "\033[36m"
#define EVS_STYLE_OFF "\033[0m"

#endif
