// Package contract holds tests of GitHub and Telegram themselves. Each states a behaviour that
// pager relies on, but that the service does not document. The stand-ins copy those behaviours
// from other people's reports, so they are where a stand-in is most likely to be wrong.
//
// By default the tests run against the stand-ins. With the flag -live they run against the
// real services: docs/contract.md says how. The package has no code besides its tests.
package contract
