// The values of expressions. A pass may use what a later statement will settle, and sees what the
// pass before it found; so nothing is an error until the last pass.
#include "link/script/tree.h"

static Value number(uint64_t value) {
    return (Value){.number = value};
}

static Value address(uint64_t value, OutputSection *section) {
    return (Value){value, section, true};
}

// Between output sections, numbers and absolute addresses are the same thing.
static bool is_inside(const Pass *pass) {
    return pass->current || pass->script->has_sane_expressions;
}

static Value unknown(Pass *pass, const Expression *expression, const char *format) {
    if (pass->is_final)
        script_fail_at(expression->place, format, expression->name);
    pass->is_unknown = true;
    return number(0);
}

const uint64_t *find_start(const StartList *starts, const char *name) {
    for (uint32_t i = starts->count; i-- > 0;) {
        if (strcmp(starts->items[i].name, name) == 0)
            return &starts->items[i].address;
    }
    return NULL;
}

// Names

static Value value_of_symbol(Pass *pass, const Expression *expression, const Symbol *symbol) {
    if (!symbol || symbol->kind != SYMBOL_DEFINED)
        return unknown(pass, expression, "undefined symbol '%s' referenced in expression");
    const Section *section = symbol->section;
    if (!section)
        return number(symbol->value);
    if (!section->is_live)
        return unknown(pass, expression, "the symbol '%s' is in a discarded section");
    return address(section->is_merged ? merged_address(section, symbol->value)
                                      : section->address + symbol->value,
                   section->output ? section->output : &pass->script->dropped->output);
}

static Value read_symbol(Pass *pass, const Expression *expression) {
    Str name = str_from(expression->name);
    const Variable *variable = map_get(&pass->script->variables, name);
    if (!variable || !variable->symbol)
        return value_of_symbol(pass, expression, find_symbol(pass->link, name));
    if (variable->prior && variable->pass != pass->script->pass)
        return value_of_symbol(pass, expression, variable->prior);
    if (!variable->is_known)
        unknown(pass, expression,
                "the symbol '%s' has no value: it is defined by way of itself or of an undefined "
                "symbol");
    return variable->value.section ? variable->value : number(variable->value.number);
}

static bool is_defined(const Pass *pass, const char *name) {
    const Variable *variable = map_get(&pass->script->variables, str_from(name));
    if (variable->symbol)
        return variable->prior || variable->pass == pass->script->pass;
    const Symbol *symbol = find_symbol(pass->link, str_from(name));
    return symbol && symbol->kind != SYMBOL_UNDEFINED;
}

static Value read_section(Pass *pass, const Expression *expression) {
    Str name = str_from(expression->name);
    Definition *definition = map_get(&pass->script->definitions_by_name, name);
    OutputSection *output = pass->link->has_script_layout
                                ? (OutputSection *)definition
                                : map_get(&pass->link->outputs_by_name, name);
    if (!output) {
        unknown(pass, expression, "undefined section '%s' referenced in expression");
        output = &pass->script->dropped->output;
    }
    const Elf64_Shdr *header = &output->header;
    switch (expression->operation) {
    case OP_ADDRESS:
        return address(header->sh_addr, output);
    case OP_LOAD_ADDRESS:
        return address(definition ? definition->load : header->sh_addr, NULL);
    case OP_SIZE:
        return number(header->sh_size);
    default:
        return number(header->sh_addralign);
    }
}

static Value read_name(Pass *pass, const Expression *expression) {
    switch (expression->operation) {
    case OP_SYMBOL:
        return read_symbol(pass, expression);
    case OP_DEFINED:
        return number(is_defined(pass, expression->name));
    case OP_ORIGIN:
        return address(find_region(pass->script, expression->name, expression->place)->start, NULL);
    case OP_LENGTH:
        return number(find_region(pass->script, expression->name, expression->place)->size);
    default:
        return read_section(pass, expression);
    }
}

// Operators

static uint64_t divide(const Pass *pass, const Expression *expression, int64_t left,
                       int64_t right) {
    if (right == 0 && pass->is_final)
        script_fail_at(expression->place, "division by zero");
    if (expression->operation == OP_REMAINDER)
        return right == 0 || right == -1 ? 0 : (uint64_t)(left % right);
    return right == 0 ? 0 : right == -1 ? 0 - (uint64_t)left : (uint64_t)(left / right);
}

static uint64_t calculate(const Pass *pass, const Expression *expression, uint64_t left,
                          uint64_t right) {
    // clang-format off
    switch (expression->operation) {
    case OP_ALIGN:         return round_up(left, right);
    case OP_MAX:           return MAX(left, right);
    case OP_MIN:           return MIN(left, right);
    case OP_MULTIPLY:      return left * right;
    case OP_ADD:           return left + right;
    case OP_SUBTRACT:      return left - right;
    case OP_SHIFT_LEFT:    return left << right % 64;
    case OP_SHIFT_RIGHT:   return left >> right % 64;
    case OP_AND:           return left & right;
    case OP_XOR:           return left ^ right;
    case OP_OR:            return left | right;
    case OP_LESS:          return left < right;
    case OP_LESS_EQUAL:    return left <= right;
    case OP_GREATER:       return left > right;
    case OP_GREATER_EQUAL: return left >= right;
    case OP_EQUAL:         return left == right;
    case OP_UNEQUAL:       return left != right;
    case OP_BOTH:          return left && right;
    case OP_EITHER:        return left || right;
    default:               return divide(pass, expression, (int64_t)left, (int64_t)right);
    }
    // clang-format on
}

// Inside an output section, operators work on an address's offset in its section.
static uint64_t base_of(const Pass *pass, Value value) {
    return value.section && is_inside(pass) ? value.section->header.sh_addr : 0;
}

static Value evaluate_binary(Pass *pass, const Expression *expression, Value left, Value right) {
    Operation operation = expression->operation;
    bool are_addresses = left.is_address && right.is_address;
    if (are_addresses && (operation == OP_MAX || operation == OP_MIN))
        return (left.number > right.number) == (operation == OP_MAX) ? left : right;
    bool are_apart = are_addresses && left.section != right.section;
    uint64_t left_base = are_apart ? 0 : base_of(pass, left);
    uint64_t right_base = are_apart ? 0 : base_of(pass, right);
    uint64_t result =
        calculate(pass, expression, left.number - left_base, right.number - right_base);
    if (operation >= OP_LESS || left.is_address == right.is_address)
        return number(result);
    return address(result + left_base + right_base, left.is_address ? left.section : right.section);
}

static Value read_dot(const Pass *pass) {
    return address(pass->dot, pass->current ? &pass->current->output : pass->previous);
}

static Value at_dot(const Pass *pass, uint64_t value) {
    return address(value, read_dot(pass).section);
}

// The writable data starts on a new page, at the same place within it, which wastes no room in the
// file. What is to be protected after relocation must end where a page does.
static Value mark_data_segment(Pass *pass, Operation operation, Value left, Value right) {
    if (operation == OP_DATA_START) {
        pass->data_start = round_up(pass->dot, left.number) + (pass->dot & (left.number - 1));
        return at_dot(pass, pass->data_start);
    }
    if (pass->link->options->relro && pass->data_start != 0) {
        pass->relro_end = round_up(right.number + left.number, pass->link->options->page_size);
        right.number = pass->relro_end - left.number;
    }
    return right;
}

static Value evaluate_unary(Pass *pass, const Expression *expression, Value value) {
    uint64_t base = base_of(pass, value);
    uint64_t offset = value.number - base;
    switch (expression->operation) {
    case OP_NEGATE:
        value.number = base - offset;
        return value;
    case OP_COMPLEMENT:
        value.number = base + ~offset;
        return value;
    case OP_NOT:
        return number(offset == 0);
    case OP_ABSOLUTE:
        return address(value.number, NULL);
    case OP_LOG2_CEILING:
        return number(offset <= 1 ? 0 : 64 - (uint64_t)__builtin_clzll(offset - 1));
    case OP_ALIGN_DOT:
        return at_dot(pass, round_up(pass->dot, value.number));
    case OP_SEGMENT_START:
        return at_dot(pass, value.number);
    case OP_ASSERT:
        if (pass->is_final && value.number == 0)
            link_error(pass->link, "%s: %s",
                       script_describe_place(pass->link->arena, expression->place),
                       expression->name);
        return value;
    case OP_CHOOSE:
        return evaluate_in_pass(pass, expression->operands[offset != 0 ? 1 : 2]);
    default:
        return value;
    }
}

Value evaluate_in_pass(Pass *pass, const Expression *expression) {
    Operation operation = expression->operation;
    if (operation == OP_NUMBER)
        return number(expression->number);
    if (operation == OP_DOT)
        return read_dot(pass);
    if (operation == OP_HEADERS_SIZE)
        return number(headers_size(pass->link));
    if (operation < OP_NEGATE)
        return read_name(pass, expression);
    Value left = evaluate_in_pass(pass, expression->operands[0]);
    if (operation < OP_DATA_START)
        return evaluate_unary(pass, expression, left);
    Value right = evaluate_in_pass(pass, expression->operands[1]);
    if (operation < OP_ALIGN)
        return mark_data_segment(pass, operation, left, right);
    return evaluate_binary(pass, expression, left, right);
}

Value evaluate_address(Pass *pass, const Expression *expression) {
    Value value = evaluate_in_pass(pass, expression);
    if (value.is_address || !pass->current)
        return value;
    OutputSection *output = &pass->current->output;
    return address(output->header.sh_addr + value.number, output);
}
