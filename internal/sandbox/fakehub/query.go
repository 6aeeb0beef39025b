package fakehub

import (
	"encoding/json"
	"regexp"
)

// selection is a GraphQL field, or an inline fragment if on is set.
type selection struct {
	alias, name, on string
	args            object
	children        []selection
}

// parser reads one GraphQL operation. It knows aliases, arguments, variables
// and inline fragments, but not named fragments or directives.
type parser struct {
	tokens    []string
	variables object // those that the operation declares
	err       error  // the first; after it every loop ends
}

func parseOperation(query string, variables object) (kind string, fields []selection, err error) {
	token := regexp.MustCompile(`"(?:[^"\\]|\\.)*"|\.\.\.|[-\w]+|[^\s,]`)
	p := &parser{tokens: token.FindAllString(query, -1), variables: object{}}
	kind = "query"
	if p.peek() != "{" {
		kind = p.next()
		p.declarations(variables)
	}
	fields = p.selections()
	if p.peek() != "" || !oneOf(kind, "query", "mutation") {
		p.fail("Parse error: expected one query or mutation")
	}
	return kind, fields, p.err
}

func (p *parser) fail(message string) {
	if p.err == nil {
		p.err = &graphError{Message: message}
	}
}

func (p *parser) peek() string {
	if len(p.tokens) == 0 {
		return ""
	}
	return p.tokens[0]
}

func (p *parser) next() string {
	token := p.peek()
	if token == "" {
		p.fail("Parse error: unexpected end of the query")
		return ""
	}
	p.tokens = p.tokens[1:]
	return token
}

// accept consumes the next token if it is the given one.
func (p *parser) accept(token string) bool {
	if p.peek() != token {
		return false
	}
	p.next()
	return true
}

func (p *parser) expect(token string) {
	if got := p.next(); got != token {
		p.fail("Parse error on " + got + ", expected " + token)
	}
}

// until reports whether a list goes on, and consumes its end if not.
func (p *parser) until(end string) bool { return p.err == nil && !p.accept(end) }

// declarations reads the operation's name and variables, ignoring their types.
func (p *parser) declarations(given object) {
	for p.err == nil && p.peek() != "{" {
		if p.next() == "$" {
			name := p.next()
			p.variables[name] = given[name]
		}
	}
}

func (p *parser) selections() (list []selection) {
	p.expect("{")
	for p.until("}") {
		list = append(list, p.selection())
	}
	return list
}

func (p *parser) selection() (s selection) {
	if p.accept("...") {
		p.expect("on")
		return selection{on: p.next(), children: p.selections()}
	}
	s.alias = p.next()
	s.name = s.alias
	if p.accept(":") {
		s.name = p.next()
	}
	if p.accept("(") {
		s.args = p.pairs(")")
	}
	if p.peek() == "{" {
		s.children = p.selections()
	}
	return s
}

func (p *parser) pairs(end string) object {
	pairs := object{}
	for p.until(end) {
		name := p.next()
		p.expect(":")
		pairs[name] = p.value()
	}
	return pairs
}

// value reads an argument into what encoding/json would make of it.
func (p *parser) value() (v any) {
	token := p.next()
	switch token {
	case "$":
		name := p.next()
		if _, declared := p.variables[name]; !declared {
			p.fail("Variable $" + name + " is used but not declared")
		}
		return p.variables[name]
	case "{":
		return map[string]any(p.pairs("}"))
	case "[":
		var list []any
		for p.until("]") {
			list = append(list, p.value())
		}
		return list
	default:
		if json.Unmarshal([]byte(token), &v) != nil {
			return token // an enum's value
		}
		return v
	}
}
