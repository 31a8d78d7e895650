#pragma once

namespace zipfvec {

/// From now on SIGINT and SIGTERM are noted for `received_signal`, once, and interrupt a blocked
/// read. A file size limit fails as a full disk does.
void catch_signals();
/// Zero if there has been none.
int received_signal();

bool errors_go_to_terminal();

}  // namespace zipfvec
