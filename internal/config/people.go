package config

import (
	"fmt"
	"slices"
	"strings"
)

// people reads the [[people]] tables, unless PAGER_PEOPLE has replaced them.
func (l *loader) people() {
	listed, _ := l.find("people")
	if listed.where != variable("people") {
		for _, table := range l.tables("people") {
			l.person(table)
		}
	}
	for i, p := range l.cfg.People {
		if slices.ContainsFunc(l.cfg.People[:i], p.clashes) {
			l.report(entry{key: "people", where: listed.where}, fmt.Sprintf("%d:%s repeats an id or a login; list each person once", p.Telegram, p.GitHub))
		}
	}
}

func (l *loader) person(table []entry) {
	var p Person
	l.apply(personSettings(&p), table)
	for _, e := range (setting{key: "people.token" + fileSuffix}).among(table) {
		p.TokenFile = e.texts[0]
	}
	first := table[0]
	for _, key := range []string{"people.telegram", "people.github"} {
		if len(setting{key: key}.among(table)) == 0 {
			first.key = key
			l.report(first, "is missing; each person needs telegram, their numeric id, and github, their login")
		}
	}
	switch {
	case p.Telegram == 0 || p.GitHub == "": // reported above, or by its parser
	case slices.ContainsFunc(l.cfg.People, p.clashes):
		l.report(table[0], "this person repeats an id or a login; list each person once")
	default:
		l.cfg.People = append(l.cfg.People, p)
	}
}

func (p Person) clashes(other Person) bool {
	return p.Telegram == other.Telegram || strings.EqualFold(p.GitHub, other.GitHub)
}

// users completes telegram.users.
func (l *loader) users() {
	t := &l.cfg.Telegram
	for _, p := range l.cfg.People {
		t.Users = append(t.Users, p.Telegram)
	}
	if t.Chat > 0 { // a private chat has its user's id
		t.Users = append(t.Users, t.Chat)
	}
	slices.Sort(t.Users)
	t.Users = slices.Compact(t.Users)
}

// parsePerson reads "id:login".
func parsePerson(s string) (p Person, err error) {
	id, login, _ := strings.Cut(s, ":")
	var idErr, loginErr error
	p.Telegram, idErr = parseUser(strings.TrimSpace(id))
	p.GitHub, loginErr = ParseLogin(strings.TrimSpace(login))
	if idErr != nil || loginErr != nil {
		return p, fmt.Errorf("%q is not a Telegram id and a GitHub login, as in 123456789:octocat", s)
	}
	return p, nil
}
