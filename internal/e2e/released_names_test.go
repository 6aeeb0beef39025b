package e2e

// released_story_test.go is also compiled in the first release, to make testdata/released.
// It therefore calls the fixture by the names that it had there. No other file uses them.

type stage = fixture

const (
	stageUser  = maintainerID
	stageToken = githubToken
)

var stageHook = hookConfig
