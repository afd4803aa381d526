package main

import "strings"

// This file divides the value of a flag whose names and formulas may hold its own separators.

const quotes = "\"'`"

// cutName cuts NAME=REST at the first "=". A name that holds one goes in quotes or backticks.
func cutName(value string) (name, rest string, found bool) {
	from := 0
	if value != "" && strings.IndexByte(quotes, value[0]) >= 0 {
		from = strings.IndexByte(value[1:], value[0]) + 1
	}
	before, rest, found := strings.Cut(value[from:], "=")
	return unquoted(value[:from] + before), rest, found
}

// cutShare cuts NAME=SHARE at the last "=", since a share holds none. Without one it is all share.
func cutShare(value string) (name, share string, found bool) {
	i := strings.LastIndexByte(value, '=')
	if i < 0 {
		return "", value, false
	}
	return unquoted(value[:i]), value[i+1:], true
}

// unquoted returns a name without the spaces, quotes or backticks around it.
func unquoted(name string) string {
	name = strings.TrimSpace(name)
	if last := len(name) - 1; last > 0 && name[0] == name[last] && strings.IndexByte(quotes, name[0]) >= 0 {
		return name[1:last]
	}
	return name
}

// splitFormulas cuts at each ";" that is outside a text in quotes and a column in backticks.
func splitFormulas(value string) (formulas []string) {
	var open byte
	start := 0
	for i := 0; i < len(value); i++ {
		switch c := value[i]; {
		case open == 0 && c == ';':
			formulas = append(formulas, strings.TrimSpace(value[start:i]))
			start = i + 1
		case open == 0 && strings.IndexByte(quotes, c) >= 0:
			open = c
		case open == 0:
		case c == open:
			open = 0
		case c == '\\' && open != '`':
			i++
		}
	}
	return append(formulas, strings.TrimSpace(value[start:]))
}
