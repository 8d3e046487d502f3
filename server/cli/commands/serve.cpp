#include <iostream>

#include "command.hpp"
#include "http/daemon.hpp"
#include "interrupt.hpp"
#include "options/open_store.hpp"

namespace warpfit::cli {
namespace {

class Serve : public Command {
public:
    Usage usage() override {
        return {
            "serve",
            "Run the daemon: queue sweeps, and serve plans and reports over HTTP",
            "warpfit serve\n"
            "warpfit serve --host 0.0.0.0 --tls-cert cert.pem --tls-key key.pem",
            {{"--port", &port_, "The port (default 7878); 0 picks a free one", "N"},
             {"--host", &options_.listen.host,
              "The address to listen on (default 127.0.0.1); beyond loopback, reads need a token",
              "ADDRESS"},
             {"--allow-host", &options_.host_names,
              "A name by which others reach the daemon; reads then need a token", "NAME"},
             {"--private", &options_.reads_need_token, "Reads need a token on loopback too"},
             {"--tls-cert", &options_.listen.certificate_file,
              "Serve HTTPS with this PEM certificate chain", "FILE"},
             {"--tls-key", &options_.listen.key_file, "The certificate's private key", "FILE"},
             {"--auto-tune", &options_.auto_tune,
              "Sweep the sizes that applications miss most, whenever the GPU is idle"},
             {"--log-level", &options_.log_level,
              "error, warning, info (the default), or debug for every request", "LEVEL"}}};
    }

    int run(const Globals& globals) override {
        if (!globals.server.empty()) {
            throw InputError("serve starts a daemon, so it takes --host and --port, not --server");
        }
        if (port_ < 0 || port_ > 65535) {
            throw InputError("--port must be from 0 to 65535");
        }
        if (options_.listen.host.empty()) {
            throw InputError("--host needs an address, such as 127.0.0.1");
        }
        if (options_.listen.certificate_file.empty() != options_.listen.key_file.empty()) {
            throw InputError("--tls-cert and --tls-key go together");
        }
        options_.listen.port = static_cast<int>(port_);
        options_.store_file = store_file(globals);
        const auto announce = [&](const std::string& url) {
            std::cout << (globals.json ? R"({"url":")" + url + "\"}"
                                       : "warpfit is serving at " + url)
                      << '\n'
                      << std::flush;
        };
        http::run_daemon(options_, announce, stop_on_interrupt());
        return 0;
    }

private:
    http::DaemonOptions options_;
    std::int64_t port_ = options_.listen.port;
};

const Registration<Serve> serve_registration;

}  // namespace
}  // namespace warpfit::cli
