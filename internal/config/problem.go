package config

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
)

// A Problem is one thing wrong with the settings.
type Problem struct {
	Where string `json:"where,omitempty"` // "pager.toml:12" or a variable; empty if the key is missing
	Key   string `json:"key,omitempty"`
	Text  string `json:"text"` // what is wrong, and the fix

	line int
}

func (p Problem) String() string {
	parts := []string{p.Where, p.Key, p.Text}
	return strings.Join(slices.DeleteFunc(parts, func(s string) bool { return s == "" }), ": ")
}

// Problems is the error for settings that cannot be used. Its text has a line
// for each problem, those in the file first.
type Problems []Problem

func (ps Problems) Error() string {
	lines := make([]string, len(ps))
	for i, p := range ps {
		lines[i] = p.String()
	}
	return strings.Join(lines, "\n")
}

func (ps Problems) sort() {
	const last = maxFileBytes + 1 // later than any line
	slices.SortStableFunc(ps, func(a, b Problem) int { return cmp.Or(a.line, last) - cmp.Or(b.line, last) })
}

// keyFix says what to do about a key that the file may not hold.
func keyFix(key string, known []string) string {
	if choices := keysIn(key, known); len(choices) > 0 {
		return fmt.Sprintf("it is a section: write %s, and under it %s", header(key), strings.Join(choices, ", "))
	}
	section, name := splitKey(key)
	if slices.Contains(known, section) && section != "people" {
		return section + " is not a section: write it as " + section + " = …"
	}
	help := "see docs/settings.md"
	if choices := keysIn(section, known); len(choices) > 0 {
		help = "the choices are " + strings.Join(choices, ", ")
	}
	if meant := nearMiss(key, known, section+"."); meant != "" {
		return fmt.Sprintf("did you mean %s? (%s)", meant, help)
	}
	if places := placesOf(name, known); len(places) > 0 {
		return fmt.Sprintf("did you mean to put %s %s? (%s)", name, strings.Join(places, " or "), help)
	}
	return help
}

// nearMiss returns the known name that was probably meant: one a slip away,
// or two if the name is not short, or else the name without "_id". The stem is
// a prefix that does not count towards the name's length.
func nearMiss(name string, known []string, stem string) string {
	distance := func(k string) int { return levenshtein.ComputeDistance(name, k) }
	nearest := slices.MinFunc(known, func(a, b string) int { return distance(a) - distance(b) })
	if distance(nearest) <= 1 || distance(nearest) == 2 && len(strings.TrimPrefix(name, stem)) >= 4 {
		return nearest
	}
	for _, k := range known {
		if strings.EqualFold(name, k+"_id") {
			return k
		}
	}
	return ""
}

// placesOf says where in the file a key of this name can go.
func placesOf(name string, known []string) []string {
	var places []string
	for _, key := range known {
		switch section, last := splitKey(key); {
		case last != name:
		case section == "":
			places = append(places, "above the first section")
		default:
			places = append(places, "under "+header(section))
		}
	}
	return places
}

// keysIn returns the names of a section's keys, leaving out the _file forms.
func keysIn(section string, known []string) []string {
	var names []string
	for _, key := range known {
		if s, name := splitKey(key); s == section && !strings.HasSuffix(name, fileSuffix) {
			names = append(names, name)
		}
	}
	return names
}

func splitKey(key string) (section, name string) {
	i := strings.LastIndex(key, ".")
	return key[:max(i, 0)], key[i+1:]
}

func header(section string) string {
	if section == "people" || section == "rules" {
		return "[[" + section + "]]"
	}
	return "[" + section + "]"
}
