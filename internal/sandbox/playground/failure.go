package playground

import (
	"time"

	"github.com/pager/pager/internal/sandbox/fakehub"
)

// rerunTime is how long a run takes when it is run again.
const rerunTime = 4 * time.Second

const failedTests = `go: downloading golang.org/x/text v0.30.0
ok  	acme/shop/account	0.412s
?   	acme/shop/cmd/shop	[no test files]
--- FAIL: TestCouponsApplyBeforeTax (0.00s)
    cart_test.go:87: total = 107.10, want 108.00
FAIL
FAIL	acme/shop/cart	0.031s
ok  	acme/shop/catalog	1.208s
ok  	acme/shop/search	0.655s
FAIL`

const failedBuild = `> shop@2.4.1 build
> tsc --noEmit

src/theme.ts(14,9): error TS2322: Type 'string' is not assignable to type 'Colour'.`

// FailedTestJob returns a job in which a Go test has failed.
func FailedTestJob() fakehub.Job { return failedJob("test", "go test ./...", failedTests) }

func failedJob(name, command, output string) fakehub.Job {
	return fakehub.Job{
		Name: name, Conclusion: "failure", Steps: []fakehub.Step{{Name: command, Conclusion: "failure"}},
		Log: fakehub.FailedStepLog(command, output),
	}
}

// fail ends a run with a failed job. If it is run again, it passes a few seconds later.
func fail(run *fakehub.Run, job fakehub.Job) {
	run.Finish("failure", job)
	run.OnRerun(func() {
		time.AfterFunc(rerunTime, func() { run.Finish("success") })
	})
}
