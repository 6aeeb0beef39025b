package main

import (
	"encoding/json"
	"fmt"
	"maps"
	"net/url"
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

// Every request that pager makes in a rig or at a site is checked against the two
// published API descriptions, where they are present beside the example payloads.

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

var described = sync.OnceValue(func() *descriptions {
	d := &descriptions{patterns: map[string]*regexp.Regexp{}}
	for _, name := range []string{"telegram-bot-api.json", "github-rest.json"} {
		text, err := os.ReadFile(filepath.Join(payloadFolder(), "..", name))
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
var undescribed = regexp.MustCompile(`^(POST /graphql|GET .*/pulls/\d+/commits|GET .*/git/ref/heads/.+|POST .*/git/refs|PUT .*/contents/.+)$`)

func (r *rig) checkRequests() { r.conform(r.t) }

// conform fails a test for each request to the stand-ins that its API does not describe.
func (s *stage) conform(t testing.TB) {
	d := described()
	if d == nil {
		return
	}
	faults := map[string]bool{}
	for _, call := range s.telegram.Calls() {
		for _, fault := range d.telegramFaults(call) {
			faults[call.Method+": "+fault] = true
		}
	}
	for _, call := range s.github.Calls("", "") {
		for _, fault := range d.githubFaults(call) {
			faults[call.Method+" "+call.Path+": "+fault] = true
		}
	}
	for fault := range faults {
		t.Error(fault)
	}
}

func (d *descriptions) telegramFaults(call fakegram.Call) []string {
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
	return d.fieldFaults(call.Method, fields)
}

// fieldFaults checks the fields of a method or a type, and of the types inside it.
func (d *descriptions) fieldFaults(name string, value any) (faults []string) {
	if list, ok := value.([]any); ok {
		for _, v := range list {
			faults = append(faults, d.fieldFaults(name, v)...)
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
		faults = append(faults, d.fieldFaults(strings.ReplaceAll(f.Types[0], "Array of ", ""), object[f.Name])...)
		delete(unknown, f.Name)
	}
	for field := range unknown {
		faults = append(faults, name+" has no field "+field)
	}
	return faults
}

var repositoryByID = regexp.MustCompile(`^/repositories/\d+`)

func (d *descriptions) githubFaults(call fakehub.Call) (faults []string) {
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

func TestTheCheckOfRequestsFindsEachKindOfFault(t *testing.T) {
	d := described()
	if d == nil {
		t.Skip("this needs the two API descriptions, in the folder above PAGER_TEST_PAYLOADS")
	}
	send := func(name, value string) []string {
		return d.telegramFaults(fakegram.Call{Method: "sendMessage", Params: fakegram.Params{"chat_id": "1", "text": "Hello", name: value}})
	}
	const pull = "/repos/acme/shop/pulls/1"
	for want, got := range map[string][]string{
		"no such method":                          d.telegramFaults(fakegram.Call{Method: "sendCard"}),
		"sendMessage has no field silent":         send("silent", "true"),
		"ReplyParameters has no field id":         send("reply_parameters", `{"message_id":1,"id":1}`),
		"InlineKeyboardButton lacks text":         send("reply_markup", `{"inline_keyboard":[[{"callback_data":"x"}]]}`),
		"no such operation":                       d.githubFaults(fakehub.Call{Method: "DELETE", Path: pull}),
		"no parameter page":                       d.githubFaults(fakehub.Call{Method: "GET", Path: pull, Query: url.Values{"page": {"2"}}}),
		"the body lacks body":                     d.githubFaults(fakehub.Call{Method: "POST", Path: "/repositories/7/issues/1/comments"}),
		"the body cannot have merge_method: fast": d.githubFaults(fakehub.Call{Method: "PUT", Path: pull + "/merge", Body: `{"merge_method":"fast"}`}),
	} {
		if !slices.Equal(got, []string{want}) {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
