package com.example.existing;

import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RestController;

@RestController
public class MailController {

	private final MailService mail;

	MailController(MailService mail) {
		this.mail = mail;
	}

	@PostMapping("/mail")
	void send(String to) {
		this.mail.send(to);
	}

}
