// The stages from source text to IR. Each runs the real front end again, and watches.
#pragma once

#include "explain/explain.h"

StageTeller explain_preprocess, explain_tokens, explain_ast, explain_ir;

// Tells of one C source: writes members of a JSON object, or text. Returns whether there was
// anything to tell. `heap` lasts until it returns.
typedef bool UnitTeller(Explanation *explanation, const Step *step, Heap *heap);

// Makes a stage of `tell`: a list with an object for each C source, which has its `path`.
bool explain_each_c_source(Explanation *explanation, UnitTeller *tell);
