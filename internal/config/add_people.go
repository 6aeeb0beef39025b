package config

import (
	"fmt"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"github.com/pager/pager/item"
)

// AddPeople gives a newcomer a [[people]] table at the end of the settings file, and leaves the
// rest as it is. It also adds one for each of the present team who has a login and no table,
// since only a sole user can do without.
func (c *Config) AddPeople(present item.Team, newcomer item.Person) error {
	if i := slices.IndexFunc(c.People, Person{Person: newcomer}.sharesIDOrLogin); i >= 0 {
		return fmt.Errorf("%s is in the settings already, as Telegram user %d", c.People[i].GitHub, c.People[i].Telegram)
	}
	added := []Person{{Person: newcomer}}
	for _, person := range present {
		isListed := slices.ContainsFunc(slices.Concat(c.People, added), Person{Person: person}.sharesIDOrLogin)
		if person.GitHub != "" && !isListed {
			added = append(added, Person{Person: person})
		}
	}
	var tables strings.Builder
	var pairs []string
	for _, person := range added {
		fmt.Fprintf(&tables, "\n[[people]]\ntelegram = %d\ngithub = %q\n", person.Telegram, person.GitHub)
		pairs = append(pairs, fmt.Sprint(person.Telegram, ":", person.GitHub))
	}
	if c.File == "" || c.peopleInEnvironment {
		return fmt.Errorf("the people are set in the environment; add %s to PAGER_PEOPLE, and restart pager",
			strings.Join(pairs, ","))
	}
	old, err := readText(c.File)
	if err != nil {
		return err
	}
	text := []byte(strings.TrimRight(old, "\n") + "\n" + tables.String())
	if toml.Unmarshal(text, new(map[string]any)) != nil {
		return fmt.Errorf("%s has people on one line; add %s to it, and reload pager", c.File, strings.Join(pairs, ","))
	}
	if err := WriteFile(c.File, text); err != nil {
		return fmt.Errorf("%w; add this to %s yourself, and reload pager:\n%s", err, c.File, tables.String())
	}
	return nil
}
