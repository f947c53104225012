# Writes each C block of a Markdown page to a numbered folder under `folder`, as a source file and
# a `plan` of shell variables. check-code lists the comments that steer it.

function start_unit() {
    unit = folder "/" ++count
    system("mkdir -p '" unit "'")
    if (!continues && replaces == "") {
        source = ""
        name = ""
        packages = ""
    }
    if (file != "")
        name = file
    packages = packages " " more_packages
    block = name == "" ? "#line " (FNR + 1) " \"" FILENAME "\"\n" : ""
    first_line = FNR
}

# `source` with `block` in place of the function of that name.
function with_function(function_name,    lines, total, i, text, inside, found) {
    total = split(source, lines, "\n")
    for (i = 1; i < total; i++) {
        if (!found && lines[i] ~ "^[a-z].*[ *]" function_name "\\(.*[^;]$")
            inside = found = 1
        if (!inside)
            text = text lines[i] "\n"
        else if (lines[i] == "}") {
            inside = 0
            text = text block
        }
    }
    return found ? text : "#error no function " function_name " to replace\n"
}

function end_unit(    path) {
    if (is_body)
        block = "static int body_" count "(void *arg, sl_value *out) {\n" block "return SL_OK;\n}\n"
    if (replaces != "")
        source = with_function(replaces)
    else
        source = source (source == "" ? "" : "\n") given block
    if (action == "")
        action = source ~ /int main\(/ ? "run" : "fragment"
    path = unit "/" (name == "" ? "example.c" : name)
    printf "%s", source > path
    close(path)
    printf "line=%d action=%s packages='%s'\n", first_line, action, packages > (unit "/plan")
    close(unit "/plan")
    continues = is_body = 0
    action = given = replaces = file = more_packages = ""
}

function steer(word, rest) {
    if (word == "body")
        is_body = 1
    else if (word == "continue")
        continues = 1
    else if (word == "compile" || word == "fails")
        action = word
    else if (word == "given")
        given = given rest "\n"
    else if (word == "replace")
        replaces = rest
    else if (word == "file")
        file = rest
    else if (word == "packages")
        more_packages = rest
    else {
        print FILENAME ":" FNR ": unknown comment \"c: " word "\"" > "/dev/stderr"
        exit 1
    }
}

/^ *```/ && fence != "" {
    if (fence == "c")
        end_unit()
    fence = ""
    next
}
fence == "c" { block = block $0 "\n" }
fence == "output" { print > (unit "/expected") }
fence != "" { next }

/^ *```c *$/ { fence = "c"; start_unit(); next }
/^ *```/ { fence = output_follows ? "output" : "other"; output_follows = 0; next }
/^ *<!-- output -->/ { output_follows = 1 }
/^ *<!-- c: .*-->/ {
    rest = $0
    sub(/^ *<!-- c: [a-z]+ */, "", rest)
    sub(/ *--> *$/, "", rest)
    steer($3, rest)
}
