// The program fuselab-cli.
#include <iostream>

#include "cli/command_line.hpp"

int main(int argc, char** argv) { return fuselab::cli::run({argv + 1, argv + argc}, std::cout, std::cerr); }
