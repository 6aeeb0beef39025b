package e2e

import (
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"runtime/debug"
	"slices"
	"sync"
	"testing"
)

// binaryDir is where the binary is built.
var binaryDir string

func TestMain(m *testing.M) {
	debug.SetGCPercent(400) // the heap is small, and collecting it would take a quarter of the time
	var err error
	binaryDir, err = os.MkdirTemp("", "pager-e2e")
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(binaryDir)
	m.Run()
}

// binary returns the path of pager, which is built when a test first needs it.
func binary(t testing.TB) string {
	t.Helper()
	if err := buildOnce(); err != nil {
		t.Fatal(err)
	}
	return filepath.Join(binaryDir, "pager")
}

var buildOnce = sync.OnceValue(func() error {
	// "go test" reuses a result until a package that the test imports, or a folder that it
	// reads, has changed. These two are in the binary and not imported here.
	for _, dir := range []string{"../../cmd/pager", "../setup"} {
		if _, err := os.ReadDir(dir); err != nil {
			return err
		}
	}
	build := exec.Command("go", "build", "-buildvcs=false", fmt.Sprint("-race=", underRaceDetector()), "-o", binaryDir,
		"../../cmd/pager")
	if output, err := build.CombinedOutput(); err != nil {
		return fmt.Errorf("build pager: %w\n%s", err, output)
	}
	return nil
})

func underRaceDetector() bool {
	info, ok := debug.ReadBuildInfo()
	return ok && slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"})
}
