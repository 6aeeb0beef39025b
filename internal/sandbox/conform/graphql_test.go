package conform

import (
	"go/ast"
	"go/constant"
	"go/types"
	"os"
	"testing"

	gqlast "github.com/vektah/gqlparser/v2/ast"
	"golang.org/x/tools/go/packages"
)

func schemaOrSkip(t *testing.T) *gqlast.Schema {
	schema, err := loadSchema()
	switch {
	case err != nil:
		t.Fatal(err)
	case schema == nil && os.Getenv("CI") != "":
		t.Fatalf("CI must set %s", schemaVariable)
	case schema == nil:
		t.Skipf("%s does not name GitHub's GraphQL schema: see CONTRIBUTING.md", schemaVariable)
	}
	return schema
}

// The github package sends only values of its type "operation". This finds each of them in
// the source, so it also checks one that no other test sends.
func TestEveryGraphQLOperationFitsGitHubsSchema(t *testing.T) {
	schema := schemaOrSkip(t)
	const mode = packages.NeedFiles | packages.NeedTypes | packages.NeedTypesInfo | packages.NeedSyntax
	loaded, err := packages.Load(&packages.Config{Mode: mode}, "github.com/pager/pager/github")
	if err != nil || packages.PrintErrors(loaded) > 0 {
		t.Fatalf("the github package could not be loaded: %v", err)
	}
	pkg := loaded[0]
	// The go command then knows that a new file in that folder outdates this test's cached result.
	if _, err := os.ReadDir(pkg.Dir); err != nil {
		t.Fatal(err)
	}
	operation := pkg.Types.Scope().Lookup("operation").Type()

	found := 0
	for _, file := range pkg.Syntax {
		ast.Inspect(file, func(node ast.Node) (goDeeper bool) {
			expr, _ := node.(ast.Expr)
			typed := pkg.TypesInfo.Types[expr]
			if !typed.IsValue() || !types.Identical(typed.Type, operation) {
				return true
			}
			where := pkg.Fset.Position(expr.Pos())
			if typed.Value == nil {
				if _, passedOn := expr.(*ast.Ident); !passedOn {
					t.Errorf("%s: an operation is made at run time, so it cannot be checked", where)
				}
				return false
			}
			found++
			if _, err := parseOperation(schema, constant.StringVal(typed.Value)); err != nil {
				t.Errorf("%s: %v", where, err)
			}
			return false
		})
	}
	if found < 10 {
		t.Errorf("only %d operations were found", found)
	}
}

func TestAGraphQLCallThatDoesNotFitIsFound(t *testing.T) {
	schema := schemaOrSkip(t)
	const enqueue = `"query": "mutation($input: EnqueuePullRequestInput!) { enqueuePullRequest(input: $input) { __typename } }"`
	for body, fits := range map[string]bool{
		`{"query": "query { viewer { login } }"}`:                                       true,
		`{"query": "query { viewer { nickname } }"}`:                                    false,
		`{` + enqueue + `, "variables": {"input": {"pullRequestId": "a"}}}`:             true,
		`{` + enqueue + `, "variables": {"input": {"pullRequestId": "a", "sha": "b"}}}`: false,
	} {
		if err := checkGraphQLBody(schema, body); (err == nil) != fits {
			t.Errorf("%s gave %v", body, err)
		}
	}
}
