# Turns one program's --help into a manual page, or into its part of a shell's completion.
# describe-tools sets `form`, `program`, `summary`, `version` and `tools`.

# Returns `text` with each `old` made `new`. Neither is a pattern.
function replace(text, old, new,    at, done) {
    done = ""
    while ((at = index(text, old))) {
        done = done substr(text, 1, at - 1) new
        text = substr(text, at + length(old))
    }
    return done text
}

function roff(text) {
    text = replace(replace(text, "\\", "\\e"), "-", "\\-")
    return text ~ /^[.']/ ? "\\&" text : text
}

function start_section(title) {
    if (section != title)
        print ".SH " title
    section = title
}

function write_manual_line() {
    if (/^Usage: / || (section == "SYNOPSIS" && /^    /)) {
        start_section("SYNOPSIS")
        sub(/^Usage: /, "")
        sub(/^ +/, "")
        if (synopses++)
            print ".br"
        print "\\fB" roff(program == "kiln" ? $1 : program) "\\fR" roff(substr($0, length($1) + 1))
    } else if (term != "") {
        if (section != "TOOLS")
            start_section("OPTIONS")
        print ".TP\n\\fB" roff(term) "\\fR\n" roff(help)
    } else if (/^(Options|Tools):$/) {
        start_section(toupper(substr($0, 1, length($0) - 1)))
    } else if (/^[A-Z].*:$/) {
        start_section("OPTIONS")
        print ".SS " roff(substr($0, 1, length($0) - 1))
    } else if ($0 != "") {
        if (section == "SYNOPSIS")
            start_section("DESCRIPTION")
        else if (previous == "")
            print ".PP"
        print roff($0)
    }
}

# `name` ends in "=" or "," if a value is joined to it.
function complete_option(name, help,    bare, kind) {
    if (form == "bash") {
        words = words " " name
    } else if (form == "zsh") {
        print "    " (name ~ /[=,]$/ ? "joined" : "flags") "+=('" name ":" replace(help, "'", "'\\''") "')"
    } else {
        bare = name
        gsub(/^--?|=$/, "", bare)
        kind = name ~ /^--/ ? "-l" : length(bare) == 1 ? "-s" : "-o"
        kind = kind " '" bare "' -d '" replace(replace(help, "\\", "\\\\"), "'", "\\'") "'"
        print "complete -c " program " " kind
        print "complete -c kiln -n '__fish_seen_subcommand_from " substr(program, 6) "' " kind
    }
}

# A term is such as "-c", "-I DIR", "-OLEVEL", "--std=NAME" or "-j, --jobs[=N]".
function complete_term(    names, count, i, name) {
    count = split(term, names, ", ")
    for (i = 1; i <= count; i++) {
        name = names[i]
        sub(/[ [].*/, "", name)
        sub(/=[A-Z].*/, "=", name)
        sub(/,.*/, ",", name)
        if (name ~ /^-.+[A-Z][A-Z][A-Z][A-Z]$/ && match(substr(name, 3), /[A-Z]+$/))
            name = substr(name, 1, RSTART + 1)
        else
            sub(/-N$/, "-", name)
        if (name ~ /^-[A-Za-z-]/)
            complete_option(name, help)
    }
}

BEGIN {
    if (form == "manual") {
        print ".TH " toupper(program) " 1 \"\" \"" version "\" \"Kiln's manual\""
        print ".SH NAME\n" roff(program " - " summary)
    } else if (form == "zsh") {
        print program ")"
    }
}

{
    term = help = ""
    if (/^  [^ ]/ && match(substr($0, 3), /  +/)) {
        term = substr($0, 3, RSTART - 1)
        help = substr($0, RSTART + RLENGTH + 2)
    }
    if (form == "manual")
        write_manual_line()
    else
        complete_term()
    previous = $0
}

END {
    if (form == "manual") {
        start_section("SEE ALSO")
        count = split(program == "kiln" ? tools : "", names, " ")
        for (i = 1; i <= count; i++)
            print ".BR kiln\\-" names[i] " (1)" (i < count ? "," : "")
        if (!count)
            print ".BR kiln (1)"
        print ".PP\nThe whole manual is in\n.I share/doc/kiln\nunder the prefix where Kiln is installed."
    } else if (form == "bash") {
        print "    " program ") words='" substr(words, 2) "' ;;"
    } else if (form == "zsh") {
        print "    ;;"
    }
}
