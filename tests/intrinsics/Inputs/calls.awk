# From the headers' functions, and each macro's name and expansion, to a call of each intrinsic.
function argument(name, parameter, position,    type) {
    type = parameter
    sub(/ ?__[a-z]+[0-9]*$/, "", type)
    if (parameter ~ /^__m[0-9]+[id]?$/)
        type = parameter
    if (parameter ~ /\*/)
        return name ~ /gather/ ? "(void *)(memory + 128)" : "(void *)(memory + " 32 * position ")"
    if (name ~ /gather/ && type == "int")
        return "1 << (CONSTANT & 3)"
    if (name ~ /gather/ && position == (name ~ /mask/ ? 3 : 2))
        return "INPUT(" type ", " (name ~ /i32gather/ ? "INDICES_32" : "INDICES_64") ")"
    if (name ~ /alignr_pi8/ && position == 3)
        return "CONSTANT & 15"
    if (parameter ~ /__lane$/)
        return "CONSTANT & " (256 / substr(name, index(name, "epi") + 3) - 1)
    if (parameter ~ /__rounding$/)
        return "CONSTANT & 3"
    if (name ~ /cmpestr/ && type == "int")
        return "INPUT(int, " position ") % 20"
    return "INPUT(" type ", " position ")" (name ~ /_bs[fr]|bit_scan/ ? " | 256" : "")
}
function call(name, result, signature, largest,    count, parameters, i, list) {
    if (name !~ wanted || name ~ unwanted || name ~ unrepeatable)
        return
    count = signature == "void" ? 0 : split(signature, parameters, / *, */)
    for (i = 1; i <= count; i++)
        list = list (i > 1 ? ", " : "") \
               (i == count && largest && name !~ /gather/ ? "CONSTANT & " largest : \
                argument(name, parameters[i], i))
    # gcc leaves the high half undefined.
    if (name ~ /cast.*128_/)
        result = "low half"
    printf "%s(\"%s\", %s(%s))\n", result == "void" ? "EFFECT" : result == "low half" ? "HALF" : "VALUE",
           name, name, list
    if (name ~ /_s[lr][la]i_(e?pi|si64)/)
        printf "VALUE(\"%s\", %s(INPUT(%s, 1), CONSTANT))\n", name, name, result
}
function trim(text) { gsub(/^ +| +$/, "", text); return text }
BEGIN {
    unrepeatable = "csr|prefetch|undefined|monitor|mwait|rdrand|rdseed|rdtsc|rdpmc|eflags|" \
                   "xsave|xrstor|xsetbv|xgetbv"
}
/^extern __inline/ {
    sub(/^[^)]*\)\) /, "")
    sub(/^__attribute__[^)]*\)\)\) /, "")
    split($0, parts, /[()]/)
    name = result = parts[1]
    sub(/.* /, "", name)
    sub(/ [^ ]*$/, "", result)
    results[name] = result
    signatures[name] = trim(parts[2])
    call(name, result, signatures[name], 0)
}
/^"@/ {
    name = substr($1, 3, length($1) - 3)
    if (NF > 1 && $2 in results) {
        call(name, results[$2], signatures[$2], 0)
    } else if ($2 ~ /^__builtin_instruction/) {
        split($0, parts, /[()]/)
        call(name, trim(parts[2]), trim(parts[3]), split(parts[4], rest, /,/) > 2 ? rest[3] + 0 : 0)
    }
}
