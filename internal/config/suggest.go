package config

import (
	"fmt"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
)

// keyFix says what to do about a key that the file may not hold.
func keyFix(key string, known []string) string {
	if choices := keysIn(key, known); len(choices) > 0 {
		return fmt.Sprintf("it is a section: write %s, and under it %s", sectionHeader(key), strings.Join(choices, ", "))
	}
	section, name := splitKey(key)
	if slices.Contains(known, section) && section != "people" {
		return section + " is not a section: write it as " + section + " = …"
	}
	help := "see docs/settings.md"
	if choices := keysIn(section, known); len(choices) > 0 {
		help = "the choices are " + strings.Join(choices, ", ")
	}
	if meant := closestName(key, known, section+"."); meant != "" {
		return fmt.Sprintf("did you mean %s? (%s)", meant, help)
	}
	if places := placesOf(name, known); len(places) > 0 {
		return fmt.Sprintf("did you mean to put %s %s? (%s)", name, strings.Join(places, " or "), help)
	}
	return help
}

// variableFix says what to do about an unknown variable, or returns "" if it
// does not seem meant for pager.
func variableFix(name string, known []string) string {
	if meant := closestName(name, known, envPrefix); meant != "" {
		return "did you mean " + meant + "?"
	}
	section, _, _ := strings.Cut(strings.ToLower(strings.TrimPrefix(name, envPrefix)), "_")
	if section == "rules" || section == "people" {
		return "write [[" + section + "]] in the settings file"
	}
	var choices []string
	for _, key := range keysIn(section, environmentKeys()) {
		choices = append(choices, variableName(section+"."+key))
	}
	if len(choices) == 0 {
		return ""
	}
	return "the choices are " + strings.Join(choices, ", ")
}

// closestName returns the known name that was probably meant, or "". That is a name
// one typo away, or two typos away unless the name is very short, or else the name
// without "_id". The given prefix does not count towards the name's length.
func closestName(name string, known []string, prefix string) string {
	distance := func(k string) int { return levenshtein.ComputeDistance(name, k) }
	nearest := slices.MinFunc(known, func(a, b string) int { return distance(a) - distance(b) })
	maxTypos := 2
	if len(strings.TrimPrefix(name, prefix)) < 4 {
		maxTypos = 1
	}
	if distance(nearest) <= maxTypos {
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
		section, last := splitKey(key)
		if last != name {
			continue
		}
		if section == "" {
			places = append(places, "above the first section")
		} else {
			places = append(places, "under "+sectionHeader(section))
		}
	}
	return places
}

// keysIn returns the names of a section's keys, leaving out the _file forms.
func keysIn(section string, known []string) []string {
	var names []string
	for _, key := range known {
		keySection, name := splitKey(key)
		if keySection == section && !strings.HasSuffix(name, fileSuffix) {
			names = append(names, name)
		}
	}
	return names
}

func splitKey(key string) (section, name string) {
	i := strings.LastIndex(key, ".")
	return key[:max(i, 0)], key[i+1:]
}

func sectionHeader(section string) string {
	if section == "people" || section == "rules" {
		return "[[" + section + "]]"
	}
	return "[" + section + "]"
}
