package card

import (
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/pager/pager/item"
)

// constants returns the values of package item's constants of a type, from its source.
func constants[T ~string](t *testing.T) []T {
	t.Helper()
	name := reflect.TypeFor[T]().Name()
	declaration := regexp.MustCompile(`(?m)^(?:\t|const )\w+ +` + name + ` += "([^"]+)"`)
	files, _ := filepath.Glob("../../item/*.go")
	var values []T
	for _, file := range files {
		source, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		for _, match := range declaration.FindAllSubmatch(source, -1) {
			values = append(values, T(match[1]))
		}
	}
	if len(values) == 0 {
		t.Fatalf("package item has no constant of type %s", name)
	}
	return values
}

func expectWords[T ~string](t *testing.T, words map[T]string) {
	t.Helper()
	codes := constants[T](t)
	for _, code := range codes {
		if words[code] == "" {
			t.Errorf("the %T %q has no words", code, code)
		}
		if strings.ContainsAny(string(code), " ABCDEFGHIJKLMNOPQRSTUVWXYZ") {
			t.Errorf("the %T %q is stored, so it should be a code and not English", code, code)
		}
	}
}

func TestEveryCodeHasWords(t *testing.T) {
	expectWords(t, reasons)
	expectWords(t, refusals)
	expectWords(t, verbs)
	expectWords(t, runResults)
	expectWords(t, results)
	expectWords(t, sources)
	expectWords(t, treatments)
	expectWords(t, historyEvents)
}

func TestEveryReasonForATurnHasWordsAndRulesCanMatchIt(t *testing.T) {
	for _, reason := range constants[item.TurnReason](t) {
		if turnReasons[reason] == "" {
			t.Errorf("%q has no words in turnReasons", reason)
		}
		if !slices.Contains(item.TurnReasons(), reason) {
			t.Errorf("item.TurnReasons lacks %q", reason)
		}
	}
}

func TestEveryButtonHasItsRowAndItsWording(t *testing.T) {
	for _, button := range constants[item.Button](t) {
		if !slices.Contains(item.Buttons(), button) {
			t.Errorf("%q has no row in item's table of buttons", button)
		}
		w := wordings[button]
		if w.icon == "" || w.label == "" {
			t.Errorf("%q has no icon or no label in wordings", button)
		}
		if button.Asks() && w.ask == nil {
			t.Errorf("%q asks, and has no question in wordings", button)
		}
		if button.HasAction() && (w.doing == "" || w.failed == "") {
			t.Errorf("%q acts, and wordings does not say so while it does or when it fails", button)
		}
		data := Data{Item: item.NewStorm(0).ID, Nonce: "12345678", Button: button, Seal: item.Offer{}.Seal()}
		if _, fits := ParseData(data.String()); !fits {
			t.Errorf("%q does not fit in a button's 64 bytes of data", button)
		}
	}
}

func TestEveryKindHasItsRowAndItsWording(t *testing.T) {
	for _, kind := range constants[item.Kind](t) {
		if !slices.Contains(item.Kinds(), kind) {
			t.Errorf("%q has no row in item's table of kinds", kind)
		}
		w := wordingOf(kind)
		if w.title == nil || w.content == nil {
			t.Errorf("%q has no title or no content in wordingOf", kind)
		}
		if kind.IsFoldable() && (w.one == "" || w.many == "") {
			t.Errorf("%q is foldable, and wordingOf has no noun to count it by", kind)
		}
	}
}
