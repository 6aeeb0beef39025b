package config

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/pager/pager/item"
)

const envPrefix = "PAGER_"

// An environment holds the variables that are not empty, by upper-case name.
type environment map[string]string

func newEnvironment(environ []string) environment {
	env := environment{}
	for _, pair := range environ {
		name, value, _ := strings.Cut(pair, "=")
		env[strings.ToUpper(Trim(item.NormalizeSpaces(name)))] = unquote(Trim(value))
	}
	maps.DeleteFunc(env, func(_, value string) bool { return value == "" })
	return env
}

// unquote drops the quotes that Docker's --env-file and cmd.exe leave in.
func unquote(s string) string {
	if n := len(s); n >= 2 && s[0] == s[n-1] && (s[0] == '"' || s[0] == '\'') {
		return s[1 : n-1]
	}
	return s
}

// variableName returns the name of a key's variable.
func variableName(key string) string {
	return envPrefix + strings.ToUpper(strings.ReplaceAll(key, ".", "_"))
}

// entry returns a variable as the value of a key.
func (env environment) entry(key, name string) entry {
	return entry{key: key, values: []string{env[name]}, where: name}
}

// entries returns the settings that the PAGER_ variables give.
func (env environment) entries() []entry {
	var entries []entry
	for _, key := range environmentKeys() {
		if e := env.entry(key, variableName(key)); !e.isEmpty() {
			entries = append(entries, e)
		}
	}
	return entries
}

// aliases returns the settings that come from other programs' variables.
func (env environment) aliases() []entry {
	return []entry{env.entry("github.user_token", "GITHUB_USER_TOKEN")}
}

// serviceLink matches what Kubernetes adds for a service named pager or pager-*.
var serviceLink = regexp.MustCompile(`_(SERVICE_HOST|SERVICE_PORT(_.+)?|PORT(_\d+_.+)?)$`)

// unknownVariables reports the variables that look like settings and are not. Other
// programs use the prefix too, so a name counts only if it is in one of our
// sections or nearly one of ours.
func (env environment) unknownVariables() Problems {
	known := []string{envPrefix + "CONFIG", envPrefix + "URL"}
	for _, key := range environmentKeys() {
		known = append(known, variableName(key))
	}
	var problems Problems
	for _, name := range slices.Sorted(maps.Keys(env)) {
		if !strings.HasPrefix(name, envPrefix) || slices.Contains(known, name) || serviceLink.MatchString(name) {
			continue
		}
		if fix := variableFix(name, known); fix != "" {
			problems = append(problems, Problem{Where: name, Text: "unknown variable; " + fix})
		}
	}
	return problems
}
