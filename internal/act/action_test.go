package act

import (
	"testing"

	"github.com/pager/pager/item"
)

func TestEveryButtonThatActsHasItsAction(t *testing.T) {
	rows := map[item.Button]actionSpec{}
	for _, row := range actions() {
		rows[row.button] = row
	}
	for _, button := range item.Buttons() {
		row, found := rows[button]
		wanted := button.HasAction() && !button.IsJob()
		if wanted && !found {
			t.Errorf("%q changes GitHub, and has no row in actions", button)
		}
		if found && !wanted {
			t.Errorf("%q has a row in actions, which nothing would start", button)
		}
		hasFunctions := row.perform != nil && row.isDoneInRecords != nil && row.isDoneOnGitHub != nil
		if found && (row.flowName == "" || !hasFunctions) {
			t.Errorf("the row of %q is not complete", button)
		}
	}
}
