package config

import (
	"fmt"
	"slices"
	"strings"

	"github.com/pager/pager/item"
)

// readPeople reads the [[people]] tables, unless PAGER_PEOPLE has replaced them.
func (l *loader) readPeople() {
	listed, _ := l.find("people")
	l.cfg.peopleInEnvironment = listed.where == variableName("people")
	if !l.cfg.peopleInEnvironment {
		for _, table := range l.tables("people") {
			l.readPerson(table)
		}
	}
	// readPerson reports a repeated table. This reports a repeat in a list of id:login.
	for i, p := range l.cfg.People {
		if slices.ContainsFunc(l.cfg.People[:i], p.sharesIDOrLogin) {
			text := fmt.Sprintf("%d:%s repeats an id or a login; list each person once", p.Telegram, p.GitHub)
			l.report(entry{key: "people", where: listed.where}, text)
		}
	}
}

func (l *loader) readPerson(table []entry) {
	var p Person
	l.apply(personSettings(&p), table)
	for _, e := range withKeys(table, "people.token"+fileSuffix) {
		p.TokenFile = e.values[0]
	}
	for _, key := range []string{"people.telegram", "people.github"} {
		if len(withKeys(table, key)) == 0 {
			missing := entry{key: key, where: table[0].where, line: table[0].line}
			l.report(missing, "is missing; each person needs telegram, their numeric id, and github, their login")
		}
	}
	if p.Telegram == 0 || p.GitHub == "" {
		return // already reported as missing or invalid
	}
	if slices.ContainsFunc(l.cfg.People, p.sharesIDOrLogin) {
		l.report(table[0], "this person repeats an id or a login; list each person once")
		return
	}
	l.cfg.People = append(l.cfg.People, p)
}

func (p Person) sharesIDOrLogin(other Person) bool {
	return p.Telegram == other.Telegram || strings.EqualFold(p.GitHub, other.GitHub)
}

// completeUsers adds the people, and the owner of a private chat, to telegram.users.
func (l *loader) completeUsers() {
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
func parsePerson(s string) (Person, error) {
	idText, loginText, _ := strings.Cut(s, ":")
	id, idErr := parseUser(strings.TrimSpace(idText))
	login, loginErr := ParseLogin(strings.TrimSpace(loginText))
	if idErr != nil || loginErr != nil {
		return Person{}, fmt.Errorf("%q is not a Telegram id and a GitHub login, as in 123456789:octocat", s)
	}
	return Person{Person: item.Person{Telegram: id, GitHub: login}}, nil
}
