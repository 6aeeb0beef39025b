package joblog

import (
	"bytes"
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"
)

// The folder that PAGER_TEST_JOB_LOGS names has logs of failed jobs, and labels.tsv. Each
// row of that is a log's file name and one or more texts, any of which names the cause.
func TestMostRealLogsHaveTheirCauseQuoted(t *testing.T) {
	dir := cmp.Or(os.Getenv("PAGER_TEST_JOB_LOGS"), "../../../shared/data/job-logs")
	labels, err := os.ReadFile(filepath.Join(dir, "labels.tsv"))
	if errors.Is(err, fs.ErrNotExist) {
		t.Skip("other projects' logs are not part of this one; set PAGER_TEST_JOB_LOGS to a folder of them")
	}
	if err != nil {
		t.Fatal(err)
	}
	named, all := 0, 0
	for row := range strings.Lines(string(labels)) {
		fields := strings.Split(strings.TrimSpace(row), "\t")
		log, err := os.ReadFile(filepath.Join(dir, fields[0]))
		if err != nil {
			t.Fatal(err)
		}
		lines, err := Excerpt(bytes.NewReader(log), time.Time{})
		if err != nil {
			t.Fatal(err)
		}
		quoted := strings.Join(lines, "\n")
		found := slices.ContainsFunc(fields[1:], func(cause string) bool { return strings.Contains(quoted, cause) })
		t.Logf("%s: names the cause: %t\n%s", fields[0], found, quoted)
		all++
		if found {
			named++
		}
	}
	t.Logf("%d of %d name the cause", named, all)
	if named*100 < all*85 {
		t.Error("that is under 85%")
	}
}
