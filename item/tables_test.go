package item

import (
	"reflect"
	"slices"
	"testing"
)

func TestWhatIsNotDeclaredIsSecretAndWrites(t *testing.T) {
	kind := Kind("undeclared")
	if !kind.IsSecret() || kind.IsFoldable() {
		t.Errorf("secret: %t, foldable: %t", kind.IsSecret(), kind.IsFoldable())
	}
	it := Item{Subject: Subject{Kind: kind, Facts: Facts{Token: &Token{}}}}
	if _, visible := it.Public(); visible {
		t.Error("a public chat may see it")
	}
	button := Button("undeclared")
	if !button.Writes() || !button.Asks() || button.Token() != OwnToken || button.IsProposable() {
		t.Errorf("its row is %+v", button.row())
	}
}

func TestAButtonThatWritesHasAnEffectThatLeadsToAnAction(t *testing.T) {
	for _, row := range buttons {
		acts := row.effect == EffectAsk || row.effect == EffectAskForComment || row.effect == EffectStartAction
		if acts == row.local && row.button != More {
			t.Errorf("%q has the effect %d, and local is %t", row.button, row.effect, row.local)
		}
	}
}

func TestEveryFieldOfFactsIsMergedAndFound(t *testing.T) {
	for field := range reflect.TypeFor[Facts]().Fields() {
		var facts Facts
		reflect.ValueOf(&facts).Elem().FieldByIndex(field.Index).Set(reflect.New(field.Type.Elem()))
		if reflect.TypeOf(facts.kindFacts()) != field.Type {
			t.Errorf("Facts.kindFacts does not return %s", field.Name)
		}
		if merged := (Facts{}).merge(facts); merged == (Facts{}) {
			t.Errorf("Facts.merge drops %s", field.Name)
		}
	}
}

func TestEveryKindFromGitHubHasAllItsMethods(t *testing.T) {
	own := []string{"Token", "Question", "Report", "Practice", "Trouble", "Storm"}
	for field := range reflect.TypeFor[Facts]().Fields() {
		if !slices.Contains(own, field.Name) && !field.Type.Implements(reflect.TypeFor[githubFacts]()) {
			t.Errorf("%s lacks a method of githubFacts; add it to the list in kind.go, and the compiler says which", field.Name)
		}
	}
}

func TestButtonsThatWereSealedInFormatOneAreStillAccepted(t *testing.T) {
	seal := func(choice, pin string) string { return Offer{Choice: choice, pin: pin}.Seal() }
	for old, offer := range map[string]Offer{
		seal("", "{[1 0 0] [bob asked for a review from[1 0 0] bob reviewed it[2 0 0]]}"): {
			Button: Done, pin: "{[1 0 0] [bob asked_for_review[1 0 0] bob reviewed[2 0 0]]}",
		},
		seal("1h", "{[0 0 0] [bob is asked]}"):         {Button: Later, Choice: "1h", pin: "{[0 0 0] [bob is_asked]}"},
		seal("Won't fix", "dependabot/1 "):             {Button: Dismiss, Choice: WontFix, pin: "dependabot/1 "},
		seal("", "dismiss Revoked secret-scanning/1 "): {Button: Confirm, pin: "dismiss revoked secret-scanning/1 "},
		seal("several repositories dependency;", ""):   {Button: Unfold, Choice: "* dependency;"},
	} {
		if !offer.hasSeal(old) || !offer.hasSeal(offer.Seal()) {
			t.Errorf("%+v is refused", offer)
		}
	}
	if (Offer{Button: Answer, Choice: "revoked"}).hasSeal(seal("Revoked", "")) {
		t.Error("one option of a question is taken for another")
	}
}
