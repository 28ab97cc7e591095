// Package app holds the use cases, so that the command, the library and the web
// page do each job in the same way. It prints nothing.
//
// To crawl, fill a [Spec], pass it to [App.Prepare], and call [Job.Run]. To read
// a stored crawl, name it with a [Source] and call [App.Read]. Errors that name
// options are those of package option, which each front end words in its own way.
package app
