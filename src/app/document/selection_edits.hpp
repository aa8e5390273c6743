// The editor's commands on the selected nodes. They need no window.
#pragma once

#include <string>
#include <string_view>

#include "app/document/document.hpp"

namespace fuselab {

void select_all(Document& document);
void move_selected(Document& document, Position by);

// Both heal the chains that the nodes were in.
void delete_selected(Document& document);
void unwire_selected(Document& document);

// Bypasses them all, unless they all are bypassed already.
void toggle_bypass_of_selected(Document& document);

// The copies read what the originals read, so they start a branch. They become the selection.
void duplicate_selected(Document& document);

// As a graph file, with the wires among them.
std::string copy_selected(const Document& document);
// Adds and selects the nodes of a graph file, in a free place near `corner`. For any other text it throws,
// and changes nothing.
void paste_nodes(Document& document, std::string_view json, Position corner);

// Wires and the selection follow. Throws for a name that is empty or taken.
void rename_node(Document& document, Node& node, const std::string& name);

}  // namespace fuselab
