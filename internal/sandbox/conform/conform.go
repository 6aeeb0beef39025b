// Package conform checks the requests that the stand-ins have received against the
// two published API descriptions. Those are not part of this project: without them
// nothing is checked.
package conform

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/pager/pager/internal/sandbox/fakegram"
	"github.com/pager/pager/internal/sandbox/fakehub"
)

type descriptions struct {
	Methods, Types map[string]struct {
		Fields []struct {
			Name     string
			Types    []string
			Required bool
		}
	}
	Paths      map[string]map[string]operation
	Components struct{ Parameters map[string]parameter }
	patterns   map[string]*regexp.Regexp // of Paths
}

type operation struct {
	Parameters  []parameter
	RequestBody struct {
		Content map[string]struct{ Schema schema }
	}
}

type parameter struct {
	Ref      string `json:"$ref"`
	Name, In string
}

type schema struct {
	Properties map[string]struct{ Enum []any }
	Required   []string
}

// descriptionsDir is the one above PAGER_TEST_PAYLOADS, or else one beside the checkout.
func descriptionsDir() string {
	_, self, _, _ := runtime.Caller(0)
	return filepath.Join(cmp.Or(os.Getenv("PAGER_TEST_PAYLOADS"), filepath.Join(self, "../../../../../shared/data/github-webhooks")), "..")
}

var loadDescriptions = sync.OnceValue(func() *descriptions {
	d := &descriptions{patterns: map[string]*regexp.Regexp{}}
	for _, name := range []string{"telegram-bot-api.json", "github-rest.json"} {
		text, err := os.ReadFile(filepath.Join(descriptionsDir(), name))
		if err != nil {
			return nil
		}
		if err := json.Unmarshal(text, d); err != nil {
			panic(err)
		}
	}
	for path := range d.Paths {
		pattern := regexp.MustCompile(`\{\w+\}`).ReplaceAllString(strings.Replace(path, "{path}", ".+", 1), `[^/]+`)
		d.patterns[path] = regexp.MustCompile("^" + pattern + "$")
	}
	return d
})

// undescribed are the calls that the copy of GitHub's description leaves out.
var undescribed = regexp.MustCompile("^(" + strings.Join([]string{
	`POST /graphql`,
	`GET .*/pulls/\d+/commits`,
	`GET .*/pulls/\d+/reviews/\d+`,
	`GET .*/(issues|pulls)/comments/\d+`,
	`GET .*/rules/branches/.+`,
	`GET .*/git/ref/heads/.+`,
	`POST .*/git/refs`,
	`PUT .*/contents/.+`,
}, "|") + ")$")

// Telegram checks a stand-in's calls when the test ends.
func Telegram(t testing.TB, server *fakegram.Server) {
	t.Cleanup(func() {
		check(t, server.Calls(), (*descriptions).telegramViolations, func(c fakegram.Call) string { return c.Method })
	})
}

// GitHub checks a stand-in's calls when the test ends.
func GitHub(t testing.TB, hub *fakehub.Hub) {
	t.Cleanup(func() {
		check(t, hub.Calls("", ""), (*descriptions).githubViolations, func(c fakehub.Call) string { return c.Method + " " + c.Path })
	})
}

func check[Call any](t testing.TB, calls []Call, faultsOf func(*descriptions, Call) []string, name func(Call) string) {
	d := loadDescriptions()
	if d == nil {
		return
	}
	faults := map[string]bool{}
	for _, call := range calls {
		for _, fault := range faultsOf(d, call) {
			faults[name(call)+": "+fault] = true
		}
	}
	for fault := range faults {
		t.Error(fault)
	}
}

func (d *descriptions) telegramViolations(call fakegram.Call) []string {
	if _, known := d.Methods[call.Method]; !known {
		return []string{"no such method"}
	}
	fields := map[string]any{}
	for name, text := range call.Params {
		var value any = text
		if name != "text" && strings.ContainsAny(text[:min(len(text), 1)], "[{") {
			_ = json.Unmarshal([]byte(text), &value) // if it is no JSON, it stays text
		}
		fields[name] = value
	}
	return d.fieldViolations(call.Method, fields)
}

// fieldViolations checks the fields of a method or a type, and of the types inside it.
func (d *descriptions) fieldViolations(name string, value any) (faults []string) {
	if list, ok := value.([]any); ok {
		for _, v := range list {
			faults = append(faults, d.fieldViolations(name, v)...)
		}
	}
	object, ok := value.(map[string]any)
	fields := slices.Concat(d.Methods[name].Fields, d.Types[name].Fields)
	if !ok || len(fields) == 0 {
		return faults
	}
	unknown := maps.Clone(object)
	for _, f := range fields {
		if _, given := object[f.Name]; f.Required && !given {
			faults = append(faults, name+" lacks "+f.Name)
		}
		faults = append(faults, d.fieldViolations(strings.ReplaceAll(f.Types[0], "Array of ", ""), object[f.Name])...)
		delete(unknown, f.Name)
	}
	for field := range unknown {
		faults = append(faults, name+" has no field "+field)
	}
	return faults
}

var repositoryByID = regexp.MustCompile(`^/repositories/\d+`)

func (d *descriptions) githubViolations(call fakehub.Call) (faults []string) {
	path, best := repositoryByID.ReplaceAllString(call.Path, "/repos/owner/name"), ""
	for template, pattern := range d.patterns {
		// A fixed word sorts before a brace, and is the better match.
		if _, has := d.Paths[template][strings.ToLower(call.Method)]; has && pattern.MatchString(path) && (best == "" || template < best) {
			best = template
		}
	}
	if best == "" && !undescribed.MatchString(call.Method+" "+path) {
		return []string{"no such operation"}
	} else if best == "" {
		return nil
	}
	op := d.Paths[best][strings.ToLower(call.Method)]
	for name := range call.Query {
		if !slices.ContainsFunc(op.Parameters, func(p parameter) bool {
			return p.Name == name || d.Components.Parameters[p.Ref[strings.LastIndex(p.Ref, "/")+1:]].Name == name
		}) {
			faults = append(faults, "no parameter "+name)
		}
	}
	var body map[string]any
	_ = json.Unmarshal([]byte(call.Body), &body) // many have none
	want := op.RequestBody.Content["application/json"].Schema
	for _, name := range want.Required {
		if body[name] == nil {
			faults = append(faults, "the body lacks "+name)
		}
	}
	for name, value := range body {
		if property, known := want.Properties[name]; !known || property.Enum != nil && !slices.Contains(property.Enum, value) {
			faults = append(faults, fmt.Sprintf("the body cannot have %s: %v", name, value))
		}
	}
	return faults
}
