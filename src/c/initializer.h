// What the files that read initialisers (C17 6.7.9) share. One walk serves both kinds of object:
// each value is written at once into a static object's image, or becomes a step in setting up an
// automatic one.
#pragma once

#include "c/data.h"
#include "c/declaration.h"

// An aggregate that has been entered: by a brace, by a designator or because braces were left out.
typedef struct Level {
    Type *type;
    uint64_t offset;
    uint64_t index;   // of the member or element that comes next
    uint64_t repeats; // how many elements before that one a range designator also names
} Level;

// A part of the object.
typedef struct {
    Type *type;
    uint64_t offset;
    const Member *bit_field;
} Part;

// Which member of a union was last initialised.
typedef struct {
    uint64_t offset;
    const Record *record;
    uint64_t index;
} Choice;

typedef struct {
    Parser *p;
    Data *data; // NULL for an automatic object
    Vector(InitializerStep) steps;
    Vector(Choice) choices;
    uint64_t end;    // of all that has been set
    uint64_t filled; // the bytes below this have all been set
    uint64_t length; // found so far, of the one array whose length is not given
    uint32_t first_level;
    uint64_t repeated; // how many parts range designators have named
} Initialization;

static inline bool is_aggregate(const Type *type) {
    return type->kind >= TYPE_VECTOR && type->kind <= TYPE_UNION;
}

static inline Level *top_level(const Initialization *object) {
    return &LAST(&object->p->levels);
}

// ---- initial_value.c

void add_initializer_step(Initialization *object, InitializerStep step);
// Forgets what earlier initialisers put in a part.
void clear_part(Initialization *object, Part part);
// `value` has the part's type, or is a string for an array.
void store_value(Initialization *object, Part part, Node *value);
bool takes_string(const Type *type, const Node *value);
// Reports, and returns false, if a flexible array member may not be initialised here.
bool check_flexible_array(Initialization *object, Position at);
// Initialises a whole part from one expression, which is returned as it was stored.
Node *store_expression(Initialization *object, Part part, Node *value);

// ---- designator.c

void enter_part(Initialization *object, Part part, Position at);
bool level_is_full(const Level *level);
void step_on(Level *level);
// The part that the innermost level is at. That level is not full.
Part current_part(Initialization *object);
// Moves the current object to what the designators name. Returns false after an error.
bool parse_designators(Initialization *object);
