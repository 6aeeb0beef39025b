// Package conform checks the requests that the stand-ins have received against the
// two published API descriptions and GitHub's GraphQL schema. Call [Telegram] and [GitHub]
// when a test sets up its stand-ins. Those files are not part of this project, and without
// them nothing is checked.
//
// The package promises no stable API.
package conform

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/pager/pager/internal/sandbox/fakegram"
	"github.com/pager/pager/internal/sandbox/fakehub"
)

// descriptions holds both API descriptions: Methods and Types are Telegram's, and
// the rest is GitHub's OpenAPI.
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
	OneOf      []schema
}

// descriptionsDir returns the folder with the descriptions: the parent of
// PAGER_TEST_PAYLOADS, or else one beside the checkout.
func descriptionsDir() string {
	if payloads := os.Getenv("PAGER_TEST_PAYLOADS"); payloads != "" {
		return filepath.Dir(filepath.Clean(payloads))
	}
	checkout, _ := os.Getwd() // a test runs in its package's folder
	for checkout != filepath.Dir(checkout) {
		if _, err := os.Stat(filepath.Join(checkout, "go.mod")); err == nil {
			break
		}
		checkout = filepath.Dir(checkout)
	}
	return filepath.Join(checkout, "../shared/data")
}

// loadDescriptions returns nil if the files are absent.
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
		withSlashes := strings.NewReplacer("{path}", ".+", "labels/{name}", "labels/.+").Replace(path)
		pattern := regexp.MustCompile(`\{\w+\}`).ReplaceAllString(withSlashes, `[^/]+`)
		d.patterns[path] = regexp.MustCompile("^" + pattern + "$")
	}
	return d
})

// undescribed are the calls that the copy of GitHub's description leaves out.
var undescribed = regexp.MustCompile("^(" + strings.Join([]string{
	`POST /graphql`,
	`GET /user/teams`,
	`GET /orgs/[^/]+/teams(/[^/]+/members)?`,
	`GET /orgs/[^/]+/((code|secret)-scanning/alerts|security-advisories)`,
	`GET /search/issues`,
	`DELETE /notifications/threads/\d+`,
	`GET .*/issues/\d+/events`,
	`GET .*/pulls/\d+/commits`,
	`GET .*/pulls/\d+/reviews/\d+`,
	`GET .*/(issues|pulls)/comments/\d+`,
	`GET .*/rules/branches/.+`,
	`GET .*/git/ref/(heads|tags)/.+`,
	`GET .*/deployments(/\d+/statuses)?`,
	`GET .*/compare/\w+\.\.\.\w+`,
	`GET ` + fakehub.LogPath + `.+`, // where a job's log is redirected to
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
		calls := hub.Calls("", "")
		check(t, calls, (*descriptions).githubViolations, func(c fakehub.Call) string { return c.Method + " " + c.Path })
		if err := checkGraphQLCalls(calls); err != nil {
			t.Error(err)
		}
	})
}

func check[Call any](t testing.TB, calls []Call, violationsOf func(*descriptions, Call) []string, name func(Call) string) {
	d := loadDescriptions()
	if d == nil {
		return
	}
	violations := map[string]bool{}
	for _, call := range calls {
		for _, violation := range violationsOf(d, call) {
			violations[name(call)+": "+violation] = true
		}
	}
	for violation := range violations {
		t.Error(violation)
	}
}

func (d *descriptions) telegramViolations(call fakegram.Call) []string {
	if _, known := d.Methods[call.Method]; !known {
		return []string{"no such method"}
	}
	fields := map[string]any{}
	for name, text := range call.Params {
		var value any = text
		looksLikeJSON := strings.HasPrefix(text, "[") || strings.HasPrefix(text, "{")
		if name != "text" && looksLikeJSON {
			_ = json.Unmarshal([]byte(text), &value) // if it is no JSON, it stays text
		}
		fields[name] = value
	}
	return d.fieldViolations(call.Method, fields)
}

// fieldViolations checks the fields of a method or a type, and of the types inside it.
func (d *descriptions) fieldViolations(name string, value any) (violations []string) {
	if list, ok := value.([]any); ok {
		for _, v := range list {
			violations = append(violations, d.fieldViolations(name, v)...)
		}
	}
	object, ok := value.(map[string]any)
	fields := slices.Concat(d.Methods[name].Fields, d.Types[name].Fields)
	if !ok || len(fields) == 0 {
		return violations
	}
	unknown := maps.Clone(object)
	for _, f := range fields {
		if _, given := object[f.Name]; f.Required && !given {
			violations = append(violations, name+" lacks "+f.Name)
		}
		violations = append(violations, d.fieldViolations(strings.ReplaceAll(f.Types[0], "Array of ", ""), object[f.Name])...)
		delete(unknown, f.Name)
	}
	for field := range unknown {
		violations = append(violations, name+" has no field "+field)
	}
	return violations
}

var repositoryByID = regexp.MustCompile(`^/repositories/\d+`)

// findOperation returns the described operation that a request is for.
func (d *descriptions) findOperation(method, path string) (op operation, found bool) {
	best := ""
	for template, pattern := range d.patterns {
		candidate, hasMethod := d.Paths[template][strings.ToLower(method)]
		if !hasMethod || !pattern.MatchString(path) {
			continue
		}
		// /issues/comments is a better match than /issues/{number}, and sorts before it.
		if best == "" || template < best {
			best = template
			op = candidate
		}
	}
	return op, best != ""
}

func (d *descriptions) hasParameter(op operation, name string) bool {
	return slices.ContainsFunc(op.Parameters, func(p parameter) bool {
		referenced := d.Components.Parameters[p.Ref[strings.LastIndex(p.Ref, "/")+1:]]
		return p.Name == name || referenced.Name == name
	})
}

func (d *descriptions) githubViolations(call fakehub.Call) (violations []string) {
	path := repositoryByID.ReplaceAllString(call.Path, "/repos/owner/name")
	op, found := d.findOperation(call.Method, path)
	if !found {
		if undescribed.MatchString(call.Method + " " + path) {
			return nil
		}
		return []string{"no such operation"}
	}
	for name := range call.Query {
		if !d.hasParameter(op, name) {
			violations = append(violations, "no parameter "+name)
		}
	}
	var body map[string]any
	_ = json.Unmarshal([]byte(call.Body), &body) // many have none
	want := op.RequestBody.Content["application/json"].Schema
	if len(want.OneOf) == 1 {
		want = want.OneOf[0]
	}
	for _, name := range want.Required {
		if body[name] == nil {
			violations = append(violations, "the body lacks "+name)
		}
	}
	for name, value := range body {
		property, known := want.Properties[name]
		allowed := property.Enum == nil || slices.Contains(property.Enum, value)
		if !known || !allowed {
			violations = append(violations, fmt.Sprintf("the body cannot have %s: %v", name, value))
		}
	}
	return violations
}
